"""The binding to NLE's library and to NetHack's level compiler."""
