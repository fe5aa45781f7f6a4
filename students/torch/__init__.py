"""Recurrent PPO in torch."""
