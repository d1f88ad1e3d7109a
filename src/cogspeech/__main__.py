from cogspeech.cli.main import main

main()
