from reportgen.cli.parser import run

run()
