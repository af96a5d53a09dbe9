global: {team: data}
