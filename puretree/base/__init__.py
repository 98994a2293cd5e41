"""What every layer needs: errors, limits, option checks, files, progress and wording."""
