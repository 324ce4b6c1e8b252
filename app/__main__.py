from neucube_gui.cli import main  # absolute, since the frozen app runs this file as a script

raise SystemExit(main())
