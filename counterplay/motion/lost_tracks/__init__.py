"""Players whose tracks end, begin or break off while they are in the picture.

A play that moves such a player must paint them out beyond the track too, or they are there twice.
"""
