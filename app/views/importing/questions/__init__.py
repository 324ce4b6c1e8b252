"""Small dialogs that settle one thing about files being opened."""
