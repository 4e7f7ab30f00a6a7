<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.8" name="figures" tilewidth="64" tileheight="64" tilecount="9" columns="3">
 <image source="figures.png" width="192" height="192" />
 <tile id="0" type="player" />
 <tile id="1" type="guardian" />
 <tile id="2" type="goblin" />
 <tile id="3" type="skeleton" />
 <tile id="4" type="slime" />
 <tile id="5" type="wolf" />
 <tile id="6" type="dragon" />
 <tile id="7" type="crystal" />
 <tile id="8" type="gate" />
</tileset>
