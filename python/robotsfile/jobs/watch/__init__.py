"""`watch`: what has changed on some sites since the last run, told to those who should hear it."""
