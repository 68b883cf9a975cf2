"""The three kinds of file that give a controller manager its flags. Pure."""
