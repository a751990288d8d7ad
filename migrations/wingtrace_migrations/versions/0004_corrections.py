"""Corrections of recordings"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "corrections",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("stroke", sa.String(), nullable=False),
        sa.Column("recording", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("camera", sa.String(), nullable=False),
        sa.Column("time_s", sa.Double(), nullable=False),
        sa.Column("u", sa.Double(), nullable=False),
        sa.Column("v", sa.Double(), nullable=False),
        sa.Column("to_camera", sa.String(), nullable=True),
        sa.Column("to_time_s", sa.Double(), nullable=True),
        sa.Column("to_u", sa.Double(), nullable=True),
        sa.Column("to_v", sa.Double(), nullable=True),
        sa.Column("outline", sa.String(), nullable=True),
        sa.Column("undone", sa.DateTime(timezone=True), nullable=True),
        sa.Column("study_id", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name=op.f("fk_corrections_study_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_corrections_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_corrections")),
    )
    op.create_index(op.f("ix_corrections_stroke"), "corrections", ["stroke"])
    op.create_index(op.f("ix_corrections_study_id"), "corrections", ["study_id"])
