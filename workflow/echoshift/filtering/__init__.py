"""Running networks, with their state estimated from any outputs that have been measured."""
