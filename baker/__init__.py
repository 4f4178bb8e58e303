"""baker. The command line and the file formats are public; every Python name is private."""

__version__ = "0.5.0"
