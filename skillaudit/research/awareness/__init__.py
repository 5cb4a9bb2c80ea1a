"""The gap between knowing a risk and acting on it."""
