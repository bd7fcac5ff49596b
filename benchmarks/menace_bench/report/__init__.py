"""From tables to sentences, figures and pages."""
