from multiprocessing import freeze_support

from neucube_gui.cli import main  # absolute, since the frozen app runs this file as a script

if __name__ == "__main__":
    freeze_support()  # streams are read in a second process
    raise SystemExit(main())
