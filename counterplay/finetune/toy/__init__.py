"""A world small enough for a Wan transformer to learn in minutes on a CPU."""

from counterplay.core.installation import check_extra

check_extra("wan", "The toy")
