from ued.cli import main

main()
