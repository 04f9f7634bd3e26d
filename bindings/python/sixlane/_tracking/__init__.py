"""Track jobs, with their progress, profiles and files of records."""
