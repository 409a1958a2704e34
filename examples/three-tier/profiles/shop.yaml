description: A proxy, two application servers and a database
extends: app2-store1
