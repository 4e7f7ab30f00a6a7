<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.8" name="figures" tilewidth="80" tileheight="80" tilecount="8" columns="4">
 <image source="figures.png" width="320" height="160" />
 <tile id="0" type="army" />
 <tile id="1" type="flag" />
 <tile id="2" type="city" />
 <tile id="3" type="fortress" />
 <tile id="4" type="camp" />
 <tile id="5" type="fort" />
 <tile id="6" type="pass" />
 <tile id="7" type="shrine" />
</tileset>
