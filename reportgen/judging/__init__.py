"""Numbers -> findings, gates, a verdict and advice. Judgement is data here; its words are templates."""
