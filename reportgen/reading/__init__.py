"""File, frame or arrays -> table -> columns -> Predictions."""
