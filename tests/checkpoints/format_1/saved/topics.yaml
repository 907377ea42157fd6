# edited by hand
pasta: [great pasta]
service: slow, staff
screen:
