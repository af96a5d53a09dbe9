team: data
