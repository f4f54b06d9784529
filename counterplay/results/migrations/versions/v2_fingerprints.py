"""What each run scored and what made it, and the judge's replies."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("counterplay_runs", sa.Column("fingerprints", sa.JSON))
    op.add_column("counterplay_clips", sa.Column("replies", sa.JSON))
