description: The vMX, and the least that it can stand beside
extends: tungsten-vmx
roles: {workers: {count: 0}, cmps: {count: 0}, ntws: {count: 0}, tsrvs: {count: 0}}
