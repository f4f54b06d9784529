"""The markings of each sport, from its rule book's figures. A line in ../catalogue.py names each court."""
