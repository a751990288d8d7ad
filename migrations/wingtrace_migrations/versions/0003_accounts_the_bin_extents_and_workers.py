"""Accounts, the bin, extents and workers"""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _accounts()
    _extents()
    for table in ("studies", "datasets", "deployments", "jobs"):
        op.add_column(table, sa.Column("deleted", sa.DateTime(timezone=True)))
    for table in ("files", "datasets"):
        op.add_column(table, sa.Column("user_id", sa.String(), nullable=False, server_default="owner"))
    for table in ("files", "datasets", "jobs"):
        op.create_index(op.f(f"ix_{table}_user_id"), table, ["user_id"])
    for table in ("datasets", "jobs"):
        op.add_column(table, sa.Column("size", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("files", sa.Column("sha256", sa.String()))
    op.add_column("jobs", sa.Column("worker", sa.String()))
    op.create_table(
        "facts",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_facts")),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("seen", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )


def _accounts() -> None:
    op.add_column("users", sa.Column("login", sa.String()))
    op.add_column("users", sa.Column("password", sa.String()))
    op.add_column("users", sa.Column("admin", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("users", sa.Column("active", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("users", sa.Column("quota_gb", sa.Double()))
    op.add_column("users", sa.Column("turn", sa.BigInteger(), nullable=False, server_default="0"))
    op.create_index(op.f("ix_users_login"), "users", ["login"], unique=True)
    op.execute("UPDATE users SET admin = TRUE WHERE id = 'owner'")
    op.create_table(
        "credentials",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("expires", sa.DateTime(timezone=True)),
        sa.Column("used", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_credentials_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_credentials")),
    )
    op.create_index(op.f("ix_credentials_user_id"), "credentials", ["user_id"])
    op.create_index(op.f("ix_credentials_digest"), "credentials", ["digest"], unique=True)


def _extents() -> None:
    postgis = op.get_bind().dialect.name == "postgresql"
    if postgis:
        op.execute("CREATE EXTENSION IF NOT EXISTS postgis")
    op.create_table(
        "extents",
        sa.Column("dataset_id", sa.String(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("start", sa.DateTime(timezone=True)),
        sa.Column("end", sa.DateTime(timezone=True)),
        *(sa.Column(side, sa.Double(), nullable=False) for side in ("west", "south", "east", "north")),
        sa.Column("shape", Geometry(srid=4326, spatial_index=False) if postgis else sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_extents_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset_id", "part", name=op.f("pk_extents")),
    )
    if postgis:
        op.create_index("ix_extents_shape", "extents", ["shape"], postgresql_using="gist")
