"""An Evaluation to HTML, PDF, Markdown and JUnit XML."""
