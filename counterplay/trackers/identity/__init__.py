"""Who each person is: kit, role and team."""
