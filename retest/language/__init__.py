"""Reading English and shell: sentences, stance and commands. It knows nothing of any project."""
