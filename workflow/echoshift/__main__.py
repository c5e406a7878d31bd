from echoshift.cli.main import main

main(prog_name="echoshift")
