"""Shows results and verdicts: in the terminal, as Markdown, as JSON and as the report."""
