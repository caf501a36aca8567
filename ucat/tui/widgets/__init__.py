"""Parts that the student's and the teacher's screens are made of."""
