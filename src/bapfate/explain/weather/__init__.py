"""Was it the weather? The series without it, its trend, and the change at a date."""
