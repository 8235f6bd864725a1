from outroll.cli.main import main

main()
