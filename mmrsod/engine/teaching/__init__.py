"""Training with a teacher: a trained model file, or the student's own average."""
