description: Three managers and three workers
