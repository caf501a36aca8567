"""The front end for browsers: plain forms over `classroom.sitting.remote`."""
