"""What every other part needs: errors, settings, storage and the names of channels."""
