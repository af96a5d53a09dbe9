global: {team: web}
pools: {weight: 15}
