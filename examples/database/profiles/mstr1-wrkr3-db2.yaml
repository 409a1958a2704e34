description: One manager, three workers and two database nodes
