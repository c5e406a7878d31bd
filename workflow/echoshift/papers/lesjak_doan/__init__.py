"""Lesjak & Doan: hybrid forecasts with an echo state network and a POD model."""
