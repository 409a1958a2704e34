extends: common/quick-start
roles:
  lmas: {flavor: system.compact.stacklight.server}
