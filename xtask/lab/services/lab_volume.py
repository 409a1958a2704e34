"""A Cinder backend whose volumes exist in the database only."""

from cinder.volume import driver


class NoStorageDriver(driver.VolumeDriver):
    VERSION = "1"

    def _succeed(self, *args: object, **kwargs: object) -> None:
        return None

    check_for_setup_error = _succeed
    create_volume = create_cloned_volume = create_volume_from_snapshot = _succeed
    extend_volume = delete_volume = create_snapshot = delete_snapshot = _succeed
    create_export = ensure_export = remove_export = terminate_connection = _succeed

    def clone_image(self, *args: object, **kwargs: object) -> tuple[None, bool]:
        """Claims the image is already on the volume, which skips the download."""
        return None, True

    def initialize_connection(self, *args: object, **kwargs: object) -> dict[str, object]:
        return {"driver_volume_type": "fake", "data": {}}

    def get_volume_stats(self, refresh: bool = False) -> dict[str, object]:
        return {
            "volume_backend_name": "lab",
            "vendor_name": "lab",
            "driver_version": self.VERSION,
            "storage_protocol": "fake",
            "total_capacity_gb": "infinite",
            "free_capacity_gb": "infinite",
            "reserved_percentage": 0,
        }
