"""Five ways to break the shop. Each takes the shop and its payment provider."""

from shop import QUOTA, Release


def bad_release(shop, provider):
    """The new release's price cache starts empty."""
    shop.releases[42] = Release("new price cache", prices={})
    shop.note(shop.deploy(42))


def full_disk(shop, provider):
    """A job that knows nothing of the quota never removes its old files."""
    for night in range(10):
        (shop.folders["exports"] / f"catalog-{night}.tmp").write_text("book\n" * (QUOTA // 50))
    shop.note("the nightly job left 10 temporary files in exports")


def storm(shop, provider):
    """A job locks the database and hangs, so every page fails in every region."""
    shop.rollup.execute("BEGIN EXCLUSIVE")
    shop.note("sales_rollup began an exclusive transaction")


def red_herring(shop, provider):
    """An unfinished feature is switched on, just before a harmless release."""
    shop.note(shop.set_flag("loyalty_points", True))
    shop.releases[42] = Release("friendlier receipts", greeting="Thanks a lot")
    shop.note(shop.deploy(42))


def provider_down(shop, provider):
    """The payment provider is down, and nothing here can fix that."""
    provider.is_up = False


FAULTS = {
    fault.__name__.replace("_", "-"): fault
    for fault in (bad_release, full_disk, storm, red_herring, provider_down)
}
