"""What is fitted. A model holds weights and no state, and works on plain arrays."""
