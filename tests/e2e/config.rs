//! Layered config, trust and saved settings.
