# How a person starts this driver.

RUNTIME='sh'
SELF='bash .ralph/ralph.sh'
CARRY_ON="Carry on with: $SELF"
