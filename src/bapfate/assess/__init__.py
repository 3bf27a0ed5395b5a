"""What an authority asks: what it will take, and how each station of a network stands."""
