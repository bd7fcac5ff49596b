"""From learning curves to tables and intervals."""
