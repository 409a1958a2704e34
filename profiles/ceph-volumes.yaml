description: Ceph on Cinder volumes
extends: mstr1-wrkr3-osd3
roles:
  osds: {volumes: 2, volume_size: 50}
boot:
  # Every node gets this file. Those labelled for Ceph report it, and wipe the disks in it.
  # If the flavor has an ephemeral disk, that is vdb, and the volumes are vdc and vdd.
  hardware_metadata: |
    "00:00:00:00:00:00":
      write_files:
        - path: /usr/share/metadata/ceph.yaml
          content: |
            storageDevices:
              - {name: vdb, role: hdd, sizeGb: 50}
              - {name: vdc, role: hdd, sizeGb: 50}
