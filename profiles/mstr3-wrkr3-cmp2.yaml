description: Three managers, three workers and two computes
