"""What only the book needs: protocols, trials, tables and shared plots."""
